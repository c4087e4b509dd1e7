import { PageHeader } from "../ui/Page";
import { Views } from "../ui/Views";
import { Entities, OneEntity } from "./Entities";
import { MemoryDetail } from "./MemoryDetail";
import { Palaces } from "./Palaces";
import { Search } from "./Search";

const VIEWS = [
  { path: "", title: "Search" },
  { path: "entities", title: "Entities" },
  { path: "palaces", title: "Palaces" },
];

export function MemoryPage({ path: [view = "", id] }: { path: string[] }) {
  return (
    <>
      <PageHeader title="Memory" lead="What is believed, and on whose word." />
      <Views page="memory" views={VIEWS} at={VIEWS.some(({ path }) => path === view) ? view : ""} />
      {content(view, id)}
    </>
  );
}

function content(view: string, id?: string) {
  if (view === "item" && id) return <MemoryDetail key={id} id={id} />;
  if (view === "entities") return id ? <OneEntity key={id} id={id} /> : <Entities />;
  return view === "palaces" ? (
    <Palaces id={id} />
  ) : (
    <Search state={view === "archived" ? view : undefined} />
  );
}
