export class Refusal extends Error {
  constructor(
    reason: string,
    readonly status: number,
  ) {
    super(reason);
  }
}

/** No answer came, which does not say whether the request arrived. */
export class Silence extends Error {
  constructor() {
    super("memwarden cannot be reached.");
  }
}

export const reasonOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

/** Of a refusal, whether it came through this app's `request` or through the public client. */
export const statusOf = (error: unknown) => (error as Partial<Refusal> | null)?.status;

/** For `catch`, where something that does not exist is an answer and no failure. */
export function nullIfMissing(error: unknown): null {
  if (statusOf(error) === 404) return null;
  throw error;
}
