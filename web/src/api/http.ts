import { signOut, token, workspace } from "../state/session";

export type Query = Record<string, string | string[] | number | boolean | null | undefined>;

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

interface Options {
  query?: Query;
  body?: object;
  signal?: AbortSignal;
}

class Refusal extends Error {
  constructor(
    reason: string,
    readonly status: number,
  ) {
    super(reason);
  }
}

/** For `catch`, where something that does not exist is an answer and no failure. */
export function nullIfMissing(error: unknown): null {
  if (error instanceof Refusal && error.status === 404) return null;
  throw error;
}

export async function request(method: string, path: string, options: Options): Promise<Response> {
  const { query, body, signal } = options;
  const given = Object.entries({ workspace, ...query }).filter(([, v]) => v != null && v !== "");
  const search = new URLSearchParams(
    given.flatMap(([name, value]) => [value].flat().map((each) => [name, `${each}`])),
  );
  const sent = token.peek();
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(`api/${path}?${search}`, {
    method,
    signal,
    cache: "no-store",
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      Authorization: `Bearer ${sent}`,
      ...(isJson && { "Content-Type": "application/json" }),
    },
  }).catch(() => {
    throw new Error("memwarden cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  const reason = problem?.detail ?? `The server answered ${response.status}.`;
  if (response.status === 401 && sent === token.peek()) signOut(reason);
  throw new Refusal(reason, response.status);
}

export async function call<T>(method: string, path: string, options: Options = {}): Promise<T> {
  // A decision that is under way gives its result when it is sent again.
  for (;;) {
    const answer = await (await request(method, path, options)).json();
    if (!answer?.under_way) return answer;
  }
}

export const get = <T>(path: string, query?: Query) => call<T>("GET", path, { query });
export const post = <T>(path: string, body?: object) => call<T>("POST", path, { body });
export const patch = <T>(path: string, body: object) => call<T>("PATCH", path, { body });
export const put = <T>(path: string, body: object) => call<T>("PUT", path, { body });
export const remove = <T>(path: string) => call<T>("DELETE", path);
