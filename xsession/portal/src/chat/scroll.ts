import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

const AT_END = 32;

/** Follows the end of a growing transcript until the reader scrolls up, and again once they return to it. */
export function useFollow() {
  const viewport = useRef<HTMLDivElement>(null);
  const following = useSignal(true);

  const toEnd = () => {
    following.value = true;
    viewport.current?.scrollTo({ top: viewport.current.scrollHeight });
  };

  const reveal = (target: HTMLElement) => {
    const box = viewport.current;
    if (!box) return;
    target.scrollIntoView({ block: target.offsetHeight < box.clientHeight ? "center" : "start" });
    following.value = box.scrollHeight - box.scrollTop - box.clientHeight < 2;
  };

  useLayoutEffect(() => {
    const box = viewport.current;
    if (!box?.firstElementChild) return;
    let lastTop = box.scrollTop;
    const notice = () => {
      const gap = box.scrollHeight - box.scrollTop - box.clientHeight;
      // Shrinking content also moves the view up, but leaves it at the end.
      if (box.scrollTop < lastTop && gap > 2) following.value = false;
      else if (gap < 2 || (box.scrollTop > lastTop && gap < AT_END)) following.value = true;
      lastTop = box.scrollTop;
    };
    const watcher = new ResizeObserver(() => {
      if (box.scrollTop !== lastTop) notice();
      if (following.peek()) box.scrollTop = box.scrollHeight;
      lastTop = box.scrollTop;
    });
    box.addEventListener("scroll", notice, { passive: true });
    // Unfolding something is reading it: it must not slide away.
    box.addEventListener("click", (event) => {
      if ((event.target as Element).closest("details:not([open]) > summary") && box.scrollTop > 0) {
        following.value = false;
      }
    });
    watcher.observe(box);
    watcher.observe(box.firstElementChild);
    return () => watcher.disconnect();
  }, []);

  return { viewport, following, toEnd, reveal };
}

/** Keeps the message that was first in its place on the screen when older ones are drawn above it. */
export function useAnchor(viewport: { current: HTMLElement | null }, firstId: string | undefined): void {
  // Measured while rendering, which is the last moment before the page changes.
  const anchor = viewport.current?.querySelector(".message");
  const before = anchor && anchor.id !== `m-${firstId}` ? anchor.getBoundingClientRect().top : undefined;
  useLayoutEffect(() => {
    if (before === undefined || !anchor?.isConnected) return;
    viewport.current?.scrollBy({ top: anchor.getBoundingClientRect().top - before });
  }, [firstId]);
}
