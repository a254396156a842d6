// Controls that are meant to be pressed in quick succession.
const REPEATABLE = ".versions button, .files button, [aria-expanded], [aria-pressed]";

/** Drops a double click's second half, which may come after the work is done, or land on a new button. */
export function ignoreDoubleClicks(): void {
  const ignore = (event: MouseEvent) => {
    const button = (event.target as Element).closest("button");
    if (event.detail < 2 || !button || button.matches(REPEATABLE)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true });
}
