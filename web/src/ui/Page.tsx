import type { ComponentChildren } from "preact";
import { number } from "./format";

interface HeaderProps {
  title: string;
  lead?: ComponentChildren;
  children?: ComponentChildren;
}

export const PageHeader = ({ title, lead, children }: HeaderProps) => (
  <header class="page-header">
    <div>
      <h1>{title}</h1>
      {lead && <p>{lead}</p>}
    </div>
    {children && <div class="row">{children}</div>}
  </header>
);

export const Panel = ({
  title,
  lead,
  tools,
  children,
}: HeaderProps & { tools?: ComponentChildren }) => (
  <section class="panel">
    <header>
      <div>
        <h2>
          <bdi>{title}</bdi>
        </h2>
        {lead && <p>{lead}</p>}
      </div>
      {tools}
    </header>
    {children}
  </section>
);

/** Named values. Those that are empty are left out. */
export const Facts = ({ of }: { of: Record<string, ComponentChildren> }) => (
  <dl class="facts">
    {Object.entries(of)
      .filter(([, value]) => value)
      .map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <bdi>{value}</bdi>
          </dd>
        </div>
      ))}
  </dl>
);

export const Part = ({ title, children }: { title: string; children: ComponentChildren }) => (
  <section class="part">
    <h3 class="eyebrow">{title}</h3>
    {children}
  </section>
);

/** Named counts, one to a line. */
export const Tally = ({ of }: { of: [string, number][] }) => (
  <dl class="tally">
    {of.map(([name, value]) => (
      <div key={name}>
        <dt>{name}</dt>
        <dd>{number(value)}</dd>
      </div>
    ))}
  </dl>
);
