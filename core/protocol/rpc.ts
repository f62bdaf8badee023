// Typed requests over the language server connection, for the two interfaces in agent.ts.

type Handler = (params: never) => unknown;

interface Channel {
  sendRequest(method: string, params: object): Promise<unknown>;
  onRequest(method: string, handler: Handler): unknown;
}

type ParamsOf<Method> = Method extends (...params: infer Params) => unknown ? Params : never;
type ResultOf<Method> = Method extends (...params: never) => infer Result ? Result : never;

export type Handlers<Api> = {
  [Name in keyof Api]: (...params: ParamsOf<Api[Name]>) => ResultOf<Api[Name]> | Promise<ResultOf<Api[Name]>>;
};

export type Remote<Api> = <Name extends keyof Api & string>(
  name: Name,
  ...params: ParamsOf<Api[Name]>
) => Promise<ResultOf<Api[Name]>>;

export function serve<Api>(channel: Channel, handlers: Handlers<Api>): void {
  for (const [name, handler] of Object.entries(handlers)) channel.onRequest(`holdfast/${name}`, handler as Handler);
}

export function remote<Api>(channel: Channel): Remote<Api> {
  // The wire has no types; the interface that both ends share vouches for the result.
  return (name, ...params) =>
    channel.sendRequest(`holdfast/${name}`, params[0] ?? {}).catch(rethrowInOwnWords) as Promise<never>;
}

/** The connection puts the method's name before whatever a handler threw, which means nothing to a user. */
function rethrowInOwnWords(error: unknown): never {
  if (error instanceof Error) error.message = error.message.replace(/^Request \S+ failed with message: /, '');
  throw error;
}
