import { signOut, token, workspace } from "../state/session";
import { Refusal, Silence } from "./errors";
import { plainly } from "./messages";

export type Query = Record<string, string | string[] | number | boolean | null | undefined>;

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

interface Options {
  query?: Query;
  body?: object;
  signal?: AbortSignal;
  /** In place of the token that is signed in. */
  secret?: string;
}

/** Longer than the service holds any answer. */
const PATIENCE_MS = 90_000;

const silence = () => Promise.reject(new Silence());

export async function request(method: string, path: string, options: Options): Promise<Response> {
  const { query, body, secret = token.peek() } = options;
  const given = Object.entries({ workspace, ...query }).filter(([, v]) => v != null && v !== "");
  const search = new URLSearchParams(
    given.flatMap(([name, value]) => [value].flat().map((each) => [name, `${each}`])),
  );
  const isUpload = body instanceof FormData;
  const isJson = body !== undefined && !isUpload;
  const response = await fetch(`api/${path}?${search}`, {
    method,
    signal: options.signal ?? (isUpload ? undefined : AbortSignal.timeout(PATIENCE_MS)),
    cache: "no-store",
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      Authorization: `Bearer ${secret}`,
      ...(isJson && { "Content-Type": "application/json" }),
    },
  }).catch(silence);
  if (response.ok) return response;
  const problem = await response.json().catch(() => null);
  const reason = plainly(problem?.detail ?? `The server answered ${response.status}.`);
  if (response.status === 401 && secret === token.peek()) signOut(reason);
  throw new Refusal(reason, response.status);
}

export async function call<T>(method: string, path: string, options: Options = {}): Promise<T> {
  // A decision that is under way gives its result when it is sent again.
  for (;;) {
    const response = await request(method, path, options);
    const answer = response.status === 204 ? {} : await response.json().catch(silence);
    if (!answer?.under_way) return answer;
  }
}

export const get = <T>(path: string, query?: Query) => call<T>("GET", path, { query });
export const post = <T>(path: string, body?: object) => call<T>("POST", path, { body });
export const patch = <T>(path: string, body: object) => call<T>("PATCH", path, { body });
export const put = <T>(path: string, body: object) => call<T>("PUT", path, { body });
export const remove = <T>(path: string, query?: Query) => call<T>("DELETE", path, { query });
