// The files of unsent messages, kept in the browser so that they outlast a reload.
const STORE = "draft-files";
let opened: Promise<IDBDatabase> | undefined;

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("xsession");
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function inStore<T>(work: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  opened ??= open();
  const transaction = (await opened).transaction(STORE, "readwrite");
  const request = work(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const draftFiles = {
  get: async (key: string): Promise<File[]> => (await inStore((store) => store.get(key))) ?? [],
  /** Removed first: if the new files are over the browser's quota, the older ones must not come back. */
  set: (key: string, files: File[]) =>
    Promise.all([
      inStore((store) => store.delete(key)),
      files.length && inStore((store) => store.put(files, key)),
    ]),
  clear: () => inStore((store) => store.clear()),
};
