// The address after the #, which names the screen and what it shows.
import type { ObjectName } from "../sql/quote";

export interface Route {
  screen: string;
  object?: ObjectName;
  path: string;
}

export function currentRoute(): Route {
  const [screen = "", query] = location.hash.slice(1).split("?");
  const values = new URLSearchParams(query);
  const [database, schema, name] = [values.get("database"), values.get("schema"), values.get("name")];
  const object = database && schema && name ? { database, schema, name } : undefined;
  return { screen, object, path: values.get("path") ?? "" };
}

export function linkTo(screen: string, { database, schema, name }: ObjectName, path = ""): string {
  return `#${screen}?${new URLSearchParams({ database, schema, name, ...(path && { path }) }).toString()}`;
}
