import { useEffect, useState } from "preact/hooks";
import { type ApiError, api, asApiError } from "../api/client";

/** One object of the API, read when its path changes. An answer for an earlier path is never shown. */
export function useFetched<T>(path: string | null): { value?: T; error?: ApiError; retry(): void } {
  const [read, setRead] = useState<{ path?: string; value?: T; error?: ApiError }>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    if (!path) return;
    let wanted = true;
    api.get<T>(path).then(
      (value) => wanted && setRead({ path, value }),
      (error) => wanted && setRead({ path, error: asApiError(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [path, attempt]);
  return { ...(read.path === path ? read : {}), retry: () => setAttempt(attempt + 1) };
}
