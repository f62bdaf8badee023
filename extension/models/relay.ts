// VS Code applies the system's proxy, PAC files included, only to requests that the extension host makes. So when the
// agent cannot reach a server itself, it sends the request here, and this passes it on.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

export class Relay {
  /** Other programs on this machine can reach the port, and do not know the path. */
  private readonly path = `/${randomBytes(24).toString('hex')}/`;
  private readonly server = http.createServer((request, response) => this.passOn(request, response));
  private listening: Promise<unknown> | undefined;

  /** A request's own address goes after this one, percent-encoded. */
  async address(): Promise<string> {
    this.listening ??= once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    await this.listening;
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}${this.path}`;
  }

  dispose(): void {
    this.server.close().closeAllConnections();
  }

  private passOn(request: http.IncomingMessage, response: http.ServerResponse): void {
    const { url = '', method } = request;
    const { host, connection, ...headers } = request.headers;
    if (!url.startsWith(this.path)) return void response.writeHead(404).end();
    const target = decodeURIComponent(url.slice(this.path.length));
    const onward = (target.startsWith('https:') ? https : http).request(target, { method, headers });
    // The agent has its own account of why the server cannot be reached, and gives that.
    onward.on('error', (error) => response.destroy(error));
    onward.on('response', (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      pipeline(answer, response, () => onward.destroy());
    });
    response.on('close', () => onward.destroy());
    request.pipe(onward);
  }
}
