// Files and folders that are dropped on a project's page.

import { useEffect, useState } from "preact/hooks";
import { toastError } from "../ui/toasts";

/** A file in a subfolder has that in its name, or it would replace its namesake from another. */
async function filesIn(entry: FileSystemEntry, prefix: string, top = false): Promise<File[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((found, failed) =>
      (entry as FileSystemFileEntry).file(found, failed),
    );
    return [prefix ? new File([file], prefix + file.name) : file];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: File[] = [];
  for (;;) {
    // A folder is listed a hundred entries at a time.
    const entries = await new Promise<FileSystemEntry[]>((found, failed) =>
      reader.readEntries(found, failed),
    );
    if (!entries.length) return files;
    for (const each of entries.filter(({ name }) => !name.startsWith(".")))
      files.push(...(await filesIn(each, top ? prefix : `${prefix}${entry.name} › `)));
  }
}

async function filesOf({ items }: DataTransfer): Promise<File[]> {
  const dropped = [...items].filter(({ kind }) => kind === "file");
  const found = dropped.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry, "", dropped.length === 1) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(found)).flat();
}

/** Takes what is dropped anywhere but on the composer. Returns whether something is being held there. */
export function useProjectDrop(dropped: ((files: File[]) => void) | null): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    if (!dropped) return;
    const listening = new AbortController();
    const follow = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      const ours = !(event.target instanceof Element && event.target.closest(".composer"));
      setOver(ours && event.type === "dragover");
      if (!ours || event.type === "dragleave") return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (event.type === "drop") filesOf(event.dataTransfer).then(dropped, toastError);
    };
    // In the capturing phase, since the composer takes what is dropped anywhere.
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, follow, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, [dropped]);
  return over;
}
