import { useEffect, useRef, useState } from "preact/hooks";

/** `input` goes on the page, and `open` shows the system's file picker. */
export function useFilePicker(picked: (files: File[]) => unknown) {
  const element = useRef<HTMLInputElement>(null);
  const onChange = () => {
    const chosen = element.current as HTMLInputElement;
    picked([...(chosen.files ?? [])]);
    chosen.value = "";
  };
  return {
    input: <input ref={element} type="file" multiple hidden onChange={onChange} />,
    open: () => element.current?.click(),
  };
}

/** Takes files that are dropped anywhere on the page. Returns whether some are being held over it. */
export function useDrop(dropped: (files: File[]) => void): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const follow = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") dropped([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, follow, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return over;
}
