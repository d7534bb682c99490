"use client";

import clsx from "clsx";
import { SlidersHorizontal, X } from "lucide-react";
import { useRouter } from "next/navigation";
import { useId, useState, useTransition, type ReactNode } from "react";
import { oneLine } from "@/lib/core/text/escape";
import { Button } from "../ui/button";
import { CONTROL, Options, SELECT } from "../ui/form";
import { ButtonLink } from "../ui/link";
import { addressOf, firstPageOf, isFiltered, type Params } from "./address";
import type { FilterField } from "./filter-fields";

function Control({ field, value = "" }: { field: FilterField; value?: string }): ReactNode {
  const { name, label, options, suggestions } = field;
  const id = useId();
  // A date picker would drop a time, or a wrong value that the error beside it is about.
  const isDay =
    (name === "from" || name === "to") && (!value || new Date(value).toJSON()?.slice(0, 10) === value);
  const shared = { id, name, defaultValue: value };
  return (
    <div className="grid min-w-0 gap-1">
      <label htmlFor={id} className="text-xs font-medium text-muted">
        {label}
      </label>
      {options ? (
        <select {...shared} className={clsx(SELECT, "w-full min-w-0")}>
          <option value="">Any</option>
          {value && !options.some(([known]) => known === value) && (
            <option value={value}>{oneLine(value)}</option>
          )}
          <Options of={options} />
        </select>
      ) : (
        <input
          {...shared}
          type={isDay ? "date" : "text"}
          list={suggestions && `${id}-list`}
          autoCapitalize="none"
          className={clsx(CONTROL, "w-full min-w-0")}
        />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
    </div>
  );
}

interface Props {
  path: string;
  params: Params;
  fields: FilterField[];
  /** What the page assumes where the address names no value. */
  assumed?: Params;
  searchable?: boolean;
  /** Filters that the page shows in its own way. */
  shownElsewhere?: string[];
  /** Beside the buttons. */
  children?: ReactNode;
}

function Filters({
  path,
  params,
  fields,
  assumed,
  searchable,
  shownElsewhere = [],
  children,
}: Props): ReactNode {
  const router = useRouter();
  const [loading, startLoading] = useTransition();
  const inForce = fields.filter(({ name }) => params[name]).length;
  const [open, setOpen] = useState(false);
  const folds = fields.length > 2;
  const folded = folds && !open;
  const own = ["cursor", ...(searchable ? ["q"] : []), ...fields.map(({ name }) => name)];
  const others = Object.entries(params).filter(([name]) => !own.includes(name));
  return (
    <form
      role="search"
      action={path}
      aria-busy={loading}
      className={clsx("mb-4 grid grid-cols-1 items-end gap-3", !folds && "sm:grid-cols-[2fr_1fr]")}
      onSubmit={(event) => {
        event.preventDefault();
        const chosen = Object.fromEntries(new FormData(event.currentTarget)) as Params;
        startLoading(() => router.push(addressOf(path, chosen)));
      }}
    >
      {searchable && (
        <input
          type="search"
          name="q"
          aria-label="Search"
          placeholder="Search commands, paths and reasons"
          defaultValue={params.q}
          className={clsx(CONTROL, "w-full")}
        />
      )}
      <div
        className={clsx(
          "grid-cols-2 gap-x-3 gap-y-2 sm:grid",
          folds && (fields.length % 4 === 0 ? "sm:grid-cols-4" : "sm:grid-cols-3"),
          folded ? "hidden" : "grid",
        )}
      >
        {fields.map((field) => (
          <Control key={field.name} field={field} value={params[field.name] ?? assumed?.[field.name]} />
        ))}
      </div>
      <div className="flex flex-wrap items-center gap-2">
        {folds && (
          <Button size="small" className="sm:hidden" aria-expanded={open} onClick={() => setOpen(!open)}>
            <SlidersHorizontal aria-hidden />
            Filters{inForce > 0 && ` (${inForce})`}
          </Button>
        )}
        <Button
          type="submit"
          size="small"
          look="solid"
          className={clsx(folded && !loading && "max-sm:hidden")}
        >
          {loading ? "Loading…" : "Apply"}
        </Button>
        {others.map(([name, value]) => (
          <span key={name} className="contents">
            <input type="hidden" name={name} value={value} />
            {!shownElsewhere.includes(name) && (
              <ButtonLink
                href={firstPageOf(path, { ...params, [name]: "" })}
                size="small"
                className="max-w-full"
              >
                <span className="sr-only">Remove the filter </span>
                <span className="truncate">{oneLine(`${name}: ${value}`, 40)}</span>
                <X aria-hidden />
              </ButtonLink>
            )}
          </span>
        ))}
        {isFiltered(params) && (
          <ButtonLink href={path} look="quiet" size="small">
            Clear
          </ButtonLink>
        )}
        {children}
      </div>
    </form>
  );
}

/** The address is the only state: the form starts again from it whenever it changes. */
export function FilterForm(props: Props): ReactNode {
  return <Filters key={firstPageOf(props.path, props.params)} {...props} />;
}
