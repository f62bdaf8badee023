// An MCP server of the current protocol, behind an authorisation server, both on loopback.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { onTestFinished } from 'vitest';

const mcpHandler = createMcpHandler(
  () => {
    const server = new McpServer({ name: 'guarded', version: '1.0.0' });
    server.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: 'Hello.' }] }));
    return server;
  },
  { legacy: 'reject' },
);

/** code-server takes an address on 127.0.0.1 for one of its own ports. A real sign-in page is elsewhere. */
export async function guardedServer(pageHost = '127.0.0.1') {
  const state = {
    token: '',
    issued: 0,
    registered: 0,
    challenge: '',
    denies: false,
    renews: true,
    registers: true,
    client: '',
  };
  async function answer(request: Request): Promise<Response> {
    const { origin, pathname, searchParams: query } = new URL(request.url);
    if (pathname.startsWith('/.well-known/oauth-protected-resource')) {
      return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
    }
    if (pathname.startsWith('/.well-known/')) {
      const endpoints = ['authorization', 'token', ...(state.registers ? ['registration'] : [])].map((name) => [
        `${name}_endpoint`,
        `${name === 'authorization' ? origin.replace('127.0.0.1', pageHost) : origin}/${name}`,
      ]);
      const methods = { response_types_supported: ['code'], code_challenge_methods_supported: ['S256'] };
      return Response.json({ issuer: origin, ...Object.fromEntries(endpoints), ...methods });
    }
    if (pathname === '/registration')
      return Response.json({ ...(await request.json()), client_id: `c${++state.registered}` });
    if (pathname === '/authorization') {
      state.challenge = query.get('code_challenge');
      const outcome = state.denies ? 'error=access_denied' : 'code=dummy-code';
      return Response.redirect(`${query.get('redirect_uri')}?${outcome}&state=${query.get('state')}`);
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(await request.text());
      state.client = atob(request.headers.get('authorization')?.replace('Basic ', '') ?? '');
      const proved =
        createHash('sha256')
          .update(`${form.get('code_verifier')}`)
          .digest('base64url') === state.challenge;
      if (!(form.has('refresh_token') ? state.renews : proved))
        return Response.json({ error: 'invalid_grant' }, { status: 400 });
      state.token = `dummy-token-${++state.issued}`;
      return Response.json({ access_token: state.token, token_type: 'Bearer', refresh_token: 'dummy-refresh' });
    }
    const isSignedIn = request.headers.get('authorization') === `Bearer ${state.token}`;
    return isSignedIn
      ? mcpHandler.fetch(request)
      : new Response('', { status: 401, headers: { 'www-authenticate': 'Bearer' } });
  }
  const server = createServer(async (request, response) => {
    const { method, headers, url } = request;
    const answered = await answer(
      new Request(new URL(url, `http://${headers.host}`), {
        method,
        headers,
        body: (await text(request)) || undefined,
      }),
    );
    response.writeHead(answered.status, Object.fromEntries(answered.headers));
    for await (const chunk of answered.body ?? []) response.write(chunk);
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}/mcp` });
}
