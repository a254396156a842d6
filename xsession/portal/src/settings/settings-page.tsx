import type { ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { boot } from "../api/boot";
import { Prompts } from "../library/prompts-page";
import { TopBar } from "../shell/top-bar";
import { ToolServers } from "../tools/servers-page";
import { Usage } from "../usage/usage-page";
import { Apps } from "./apps";
import { Data } from "./data";
import { Groups } from "./groups";
import { Members } from "./members";
import { MemoryPage } from "./memory";
import { Models } from "./models";
import { PersonalRules } from "./personal-rules";
import { PolicyPage } from "./policy";
import { SignIn } from "./sign-in";
import { Tokens } from "./tokens";
import { Webhooks } from "./webhooks";

interface Section {
  href: string;
  label: string;
  Body: ComponentType;
}

export const SETTINGS: Section[] = [
  { href: "/settings/models/", label: "Models", Body: Models },
  ...(boot.chat
    ? [
        { href: "/settings/tools/", label: "Tools", Body: ToolServers },
        { href: "/settings/memory/", label: "Memory", Body: MemoryPage },
        { href: "/settings/prompts/", label: "Prompts", Body: Prompts },
        { href: "/settings/rules/", label: "Rules", Body: PersonalRules },
      ]
    : []),
  { href: "/settings/members/", label: "Team", Body: Members },
  { href: "/settings/groups/", label: "Groups", Body: Groups },
  { href: "/settings/policy/", label: "Policy", Body: PolicyPage },
  { href: "/settings/usage/", label: "Usage", Body: Usage },
  { href: "/settings/tokens/", label: "API tokens", Body: Tokens },
  { href: "/settings/apps/", label: "Apps", Body: Apps },
  { href: "/settings/webhooks/", label: "Webhooks", Body: Webhooks },
  { href: "/settings/sign-in/", label: "Sign-in", Body: SignIn },
  { href: "/settings/data/", label: "Import and export", Body: Data },
];

export const settingsHome = boot.chat ? "/settings/models/" : "/settings/members/";

export function SettingsPage({ section }: { section: Section }) {
  useEffect(
    () =>
      void document
        .querySelector(".tabs [aria-current]")
        ?.scrollIntoView({ inline: "center", block: "nearest" }),
    [section],
  );
  return (
    <>
      <TopBar title="Settings" />
      <div class="page scrolls">
        <div class="column">
          <nav class="tabs" aria-label="Settings">
            {SETTINGS.map(({ href, label }) => (
              <a key={href} href={href} aria-current={href === section.href ? "page" : undefined}>
                {label}
              </a>
            ))}
          </nav>
          <section.Body />
        </div>
      </div>
    </>
  );
}
