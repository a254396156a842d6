export const count = (value: number): string => value.toLocaleString("en");

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export function bytes(size: number): string {
  const [divisor, unit] = size < 1e6 ? [1e3, "KB"] : size < 1e9 ? [1e6, "MB"] : [1e9, "GB"];
  return `${Math.ceil((10 * size) / divisor) / 10} ${unit}`;
}

export const day = (time: string): string =>
  new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

export const moment = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A window as people name it: 32,768 and 32,000 are both "32K". */
export function windowSize(tokens: number): string {
  if (tokens >= 1_000_000) return `${Math.round(tokens / 1_000_000)}M`;
  return `${Math.round(tokens / (tokens % 1000 && tokens % 1024 === 0 ? 1024 : 1000))}K`;
}

export const initial = (name: string): string => ([...name.trim()][0] ?? "").toUpperCase();

export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
