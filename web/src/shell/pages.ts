import {
  Activity,
  BookOpen,
  FileUp,
  Inbox,
  type LucideIcon,
  Settings2,
  Sprout,
} from "lucide-preact";
import type { FunctionComponent } from "preact";
import type { Caller } from "../api/types";
import { ImportPage } from "../import/ImportPage";
import { MemoryPage } from "../memory/MemoryPage";
import { OverviewPage } from "../overview/OverviewPage";
import { ReviewPage } from "../review/ReviewPage";
import { SettingsPage } from "../settings/SettingsPage";
import { UpkeepPage } from "../upkeep/UpkeepPage";

export interface AppPage {
  name: string;
  title: string;
  Icon: LucideIcon;
  Component: FunctionComponent<{ path: string[] }>;
}

const REVIEW: AppPage = { name: "review", title: "Review", Icon: Inbox, Component: ReviewPage };

const PAGES: AppPage[] = [
  REVIEW,
  { name: "memory", title: "Memory", Icon: BookOpen, Component: MemoryPage },
  { name: "import", title: "Import", Icon: FileUp, Component: ImportPage },
  { name: "overview", title: "Overview", Icon: Activity, Component: OverviewPage },
  { name: "upkeep", title: "Upkeep", Icon: Sprout, Component: UpkeepPage },
  { name: "settings", title: "Settings", Icon: Settings2, Component: SettingsPage },
];

/** A viewer sees the queue, and nothing that is there only to be changed. */
export const pagesFor = ({ role }: Caller) => (role === "reviewer" ? PAGES : PAGES.slice(0, 2));

export const pageAt = (pages: AppPage[], name?: string) =>
  pages.find((page) => page.name === name) ?? REVIEW;
