/** What the server wrote into the page. */
interface Boot {
  tenant: string;
  chat: boolean;
  /** Whether the server sends mail. */
  mail: boolean;
  mark: string;
  mathsStyles: string;
  csrfCookie: string;
  /** What the previous page has to say, such as that a password was changed. */
  news: string;
  /** The address of the operator's pages, for an operator. */
  operatorPages: string;
  urls: Record<
    "signIn" | "signOut" | "changePassword" | "switchTenant" | "admin" | "apiDocs" | "scim",
    string
  >;
}

export const boot: Boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");

/** The history entry holds the tenant, so a tab keeps it through a reload after another tab has switched. */
export const tab: { tenant: string } = { tenant: history.state?.tenant ?? boot.tenant };

/** An address in the admin, which opens in this tab's tenant and not in the one last switched to. */
export const inAdmin = (path = boot.urls.admin) => `${path}?tenant=${tab.tenant}`;

/** Read on each use: signing in again in another tab replaces the token. */
export function csrfToken(): string {
  const prefix = `${boot.csrfCookie}=`;
  const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(prefix));
  return cookie?.slice(prefix.length) ?? "";
}

export function signInAgain(): void {
  location.assign(`${boot.urls.signIn}?next=${encodeURIComponent(location.pathname + location.search)}`);
}

/** Leaves the page by a POST, as signing out and switching tenant need. */
export function postPage(action: string, fields: Record<string, string> = {}): void {
  const form = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  for (const [name, value] of Object.entries({ ...fields, csrfmiddlewaretoken: csrfToken() })) {
    form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
  }
  document.body.append(form);
  form.submit();
}
