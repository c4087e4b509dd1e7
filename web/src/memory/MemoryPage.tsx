import { useMayDecide } from "../hooks/useWorkspace";
import { PageHeader } from "../ui/Page";
import { Views } from "../ui/Views";
import { Entities } from "./Entities";
import { OneEntity } from "./Entity";
import { Forget } from "./Forget";
import { MemoryDetail } from "./MemoryDetail";
import { Palaces } from "./Palaces";
import { Said, Submission } from "./Said";
import { Search } from "./Search";

const VIEWS = [
  { path: "", title: "Search" },
  { path: "said", title: "What was said", reviewers: true },
  { path: "entities", title: "Entities" },
  { path: "palaces", title: "Palaces" },
  { path: "forget", title: "Forget or move", reviewers: true },
];

export function MemoryPage({ path: [view = "", id] }: { path: string[] }) {
  const mayDecide = useMayDecide();
  const views = VIEWS.filter(({ reviewers }) => mayDecide || !reviewers);
  return (
    <>
      <PageHeader title="Memory" lead="What is believed, and on whose word." />
      <Views page="memory" views={views} at={views.some(({ path }) => path === view) ? view : ""} />
      {content(view, id)}
    </>
  );
}

function content(view: string, id?: string) {
  if (view === "item" && id) return <MemoryDetail key={id} id={id} />;
  if (view === "said") return id ? <Submission key={id} id={id} /> : <Said />;
  if (view === "entities") return id ? <OneEntity key={id} id={id} /> : <Entities />;
  if (view === "palaces") return <Palaces id={id} />;
  if (view === "forget") return <Forget key={id} entityId={id} />;
  return <Search state={view === "archived" ? view : undefined} />;
}
