// `holdfast acp`: the Agent Client Protocol on standard input and output.

import { realpathSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { Readable, Writable } from 'node:stream';
import type * as acp from '@agentclientprotocol/sdk';
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import { version } from '../../../package.json';
import { describeError, logFailure } from '../../base/errors';
import type { SetUp } from '../command/setUp';
import { AcpSession, type Peer } from './session';

const CAPABILITIES: acp.AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true },
  sessionCapabilities: { list: {}, close: {} },
};

export async function serve(setUp: SetUp): Promise<void> {
  const sessions = new Map<string, AcpSession>();
  let files: Peer['files'];
  // Each session listens for the exit.
  process.setMaxListeners(0);

  function named({ sessionId }: { sessionId: string }): AcpSession {
    const session = sessions.get(sessionId);
    if (!session) throw RequestError.resourceNotFound(sessionId);
    return session;
  }

  async function open(
    client: acp.AgentContext,
    { cwd, mcpServers }: acp.NewSessionRequest,
    id?: string,
  ): Promise<AcpSession> {
    const opening = { id, root: rootOf(cwd), mcpServers };
    const session =
      sessions.get(id ?? '') ??
      (await AcpSession.open(setUp, { client, files }, opening).catch((error: unknown) => {
        throw new RequestError(
          RequestError.resourceNotFound().code,
          `The session cannot be opened: ${describeError(error)}.`,
        );
      }));
    sessions.set(session.conversation.id, session);
    if (id) await session.replay();
    return session;
  }

  /** A client takes no update for a session before it has been told of the session. */
  async function introduce(session: AcpSession): ReturnType<AcpSession['choices']> {
    const choices = await session.choices();
    setImmediate(() => session.offerCommands().catch(logFailure('list the commands')));
    return choices;
  }

  async function list(cwd: string): Promise<acp.SessionInfo[]> {
    const listed = await setUp.create({ roots: [rootOf(cwd)] }).api.list({ search: '' });
    return listed.map(({ id, title, modified }) => ({
      sessionId: id,
      cwd,
      title,
      updatedAt: modified ? new Date(modified).toISOString() : undefined,
    }));
  }

  const connection = agent({ name: 'holdfast' })
    .onRequest('initialize', ({ params }) => {
      files = params.clientCapabilities?.fs;
      const agentInfo = { name: 'holdfast', title: 'Holdfast', version };
      return { protocolVersion: PROTOCOL_VERSION, agentCapabilities: CAPABILITIES, authMethods: [], agentInfo };
    })
    .onRequest('session/new', async ({ params, client }) => {
      const session = await open(client, params);
      return { sessionId: session.conversation.id, ...(await introduce(session)) };
    })
    .onRequest('session/load', async ({ params, client }) => introduce(await open(client, params, params.sessionId)))
    .onRequest('session/list', async ({ params }) => ({ sessions: await list(params.cwd ?? process.cwd()) }))
    .onRequest('session/close', async ({ params }) => {
      const session = named(params);
      sessions.delete(params.sessionId);
      session.cancel();
      await session.holdfast.close();
      return {};
    })
    .onRequest('session/set_mode', async ({ params }) => {
      await named(params).choose('mode', params.modeId);
      return {};
    })
    .onRequest('session/set_config_option', async ({ params }) => {
      await named(params).choose(params.configId, params.value);
      return { configOptions: (await named(params).choices()).configOptions };
    })
    .onRequest('session/prompt', ({ params }) => named(params).prompt(params.prompt))
    .onNotification('session/cancel', ({ params }) => sessions.get(params.sessionId)?.cancel())
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>));

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => connection.close());
  await connection.closed;
  // A client that goes away has not pressed Stop, so a running turn is left as a crash leaves it, with its text to salvage.
  await Promise.all(
    [...sessions.values()].map(({ holdfast, conversation }) =>
      conversation.session.running ? holdfast.endCommands() : holdfast.close(),
    ),
  );
  process.exit();
}

function rootOf(cwd: string): string {
  if (!isAbsolute(cwd) || !statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw RequestError.invalidParams(undefined, `cwd must be the absolute path of a folder; not "${cwd}"`);
  return realpathSync(cwd);
}
