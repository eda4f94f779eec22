import { type ReactNode, useId, useState } from "react";
import { classes, isEnter } from "./controls";
import type { Named } from "./types";

const MOST = 30;

function matches(names: Named[], query: string) {
  const folded = query.trim().toLowerCase();
  const words = folded.split(/\s+/);
  const rank = (each: Named) =>
    Math.min(
      ...each.map((text) => text.toLowerCase()).map((t) => (t.startsWith(folded) ? t.length : 1e6)),
    );
  return names
    .filter((each) => words.every((word) => each.join(" ").toLowerCase().includes(word)))
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MOST);
}

type MenuProps<T> = {
  id: string;
  items: T[];
  active: number;
  pick: (item: T) => void;
  show: (item: T) => ReactNode;
  children?: ReactNode;
};

/** The options of a combobox, which keeps the focus. */
export function Menu<T>({ id, items, active, pick, show, children }: MenuProps<T>) {
  return (
    <div className="ac-menu" role="listbox" id={id} tabIndex={-1}>
      {items.map((each, index) => (
        <div
          key={index}
          id={`${id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          onMouseDown={(event) => {
            event.preventDefault();
            pick(each);
          }}
        >
          {show(each)}
        </div>
      ))}
      {children}
    </div>
  );
}

type Props = { className?: string; label: string; names: Named[]; choose: (name: string) => void };

/** Picks a node by any part of its name or label. */
export function Search({ label, names, choose, className }: Props) {
  const [query, setQuery] = useState<string | null>(null);
  const [active, setActive] = useState(0);
  const id = useId();
  const found = query === null ? [] : matches(names, query);
  const pick = (each?: Named) => {
    if (!each) return;
    setQuery(null);
    choose(each[0]);
  };
  const type = (text: string) => {
    setQuery(text);
    setActive(0);
  };
  return (
    <div className={classes("ac-search", className)}>
      <input
        role="combobox"
        aria-label={label}
        aria-expanded={query !== null}
        aria-controls={id}
        aria-activedescendant={found.length ? `${id}-${active}` : undefined}
        placeholder={label}
        value={query ?? ""}
        onChange={(event) => type(event.target.value)}
        onClick={() => type(query ?? "")}
        onBlur={() => setQuery(null)}
        onKeyDown={(event) => {
          const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
          if (step) {
            const next = Math.max(0, Math.min(found.length - 1, active + step));
            event.preventDefault();
            setQuery(query ?? "");
            setActive(next);
            document.getElementById(`${id}-${next}`)?.scrollIntoView({ block: "nearest" });
          } else if (isEnter(event)) pick(found[active]);
          else if (event.key === "Escape") setQuery(null);
        }}
      />
      {query !== null && (
        <Menu
          id={id}
          items={found}
          active={active}
          pick={pick}
          show={([name, title]) => (
            <>
              {title} {name !== title && <small>{name}</small>}
            </>
          )}
        >
          {!found.length && <small>Nothing matches.</small>}
        </Menu>
      )}
    </div>
  );
}
