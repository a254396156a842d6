import { useRef, useState } from "preact/hooks";
import { type ApiError, asApiError } from "../api/client";

export interface Action {
  busy: boolean;
  error: ApiError | null;
  run(work: () => Promise<unknown>): Promise<void>;
  clear(): void;
}

/** The state of something a person asked for: under way, or why it failed. A second press is ignored. */
export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<ApiError | null>(null);
  const running = useRef(false);
  return {
    busy,
    error,
    clear: () => setError(null),
    async run(work) {
      if (running.current) return;
      running.current = true;
      setBusy(true);
      setError(null);
      try {
        await work();
      } catch (failure) {
        setError(asApiError(failure));
      } finally {
        running.current = false;
        setBusy(false);
      }
    },
  };
}
