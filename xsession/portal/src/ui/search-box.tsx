import { computed } from "@preact/signals";
import { Search } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { navigate, path, query } from "../state/router";

const PAUSE = 200;

export const searched = computed(() => query.value.get("q")?.trim() ?? "");

/** Keeps its words in the address, so that Back returns to the results. */
export function SearchBox({ label }: { label: string }) {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => {
    input.current?.focus();
    return () => clearTimeout(timer.current);
  }, []);
  useEffect(() => {
    if (input.current && input.current.value.trim() !== searched.value) input.current.value = searched.value;
  }, [searched.value]);
  const onInput = () => {
    const q = input.current?.value.trim();
    const address = path.value + (q ? `?${new URLSearchParams({ q })}` : "");
    clearTimeout(timer.current);
    timer.current = setTimeout(() => navigate(address, { replace: true }), PAUSE);
  };
  return (
    <search class="search-box">
      <Search />
      <input ref={input} type="search" dir="auto" aria-label={label} placeholder={label} onInput={onInput} />
    </search>
  );
}
