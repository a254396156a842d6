// Runs on every page before it is drawn, also on those that the server draws.

// A chosen theme never flashes the other one.
document.documentElement.dataset.theme = localStorage.getItem("xsession:theme") ?? "system";

/** A download or a stopped request leaves the page as it is, so after this long a form can be sent again. */
const RESEND_AFTER = 10_000;

// A form that is sent twice would do its work twice, or spend its one-time code on an answer that nobody sees.
let sent: { fields: string; time: number } | undefined;
addEventListener("pageshow", () => (sent = undefined));
addEventListener("submit", (event) => {
  const form = event.target as HTMLFormElement;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  const target = event.submitter?.getAttribute("formaction") ?? form.getAttribute("action");
  const fields = JSON.stringify([target, ...new FormData(form, event.submitter)]);
  if (fields === sent?.fields && event.timeStamp - sent.time < RESEND_AFTER) event.preventDefault();
  else sent = { fields, time: event.timeStamp };
});
