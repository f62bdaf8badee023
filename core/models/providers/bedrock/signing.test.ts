import { createHash, createHmac } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ask, refuses } from '../../wire.test-support.mjs';
import { regionOf, signerFor } from './adapter';
import { delta, sends, stop } from './frames.test-support.mjs';

const NO_KEY = { config: { provider: 'bedrock', model: 'us.amazon.nova-pro-v1:0' }, apiKey: '' };
const DONE = sends(delta(0, { text: 'Done.' }), stop('end_turn'));
let folder: string;

// Neither the real credentials of whoever runs this, nor a metadata address, may ever be reached.
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'holdfast-aws-'));
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', join(folder, 'credentials'));
  vi.stubEnv('AWS_CONFIG_FILE', join(folder, 'config'));
  vi.stubEnv('AWS_REGION', 'eu-west-3');
});

afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

function useSession() {
  vi.stubEnv('AWS_ACCESS_KEY_ID', 'DUMMYID');
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'dummy-secret');
  vi.stubEnv('AWS_SESSION_TOKEN', 'dummy-token');
}

/** Signature Version 4, worked out from the request as the server received it. */
function authorizationOf({ url, headers, body }, id, secret) {
  const hash = (text) => createHash('sha256').update(text).digest('hex');
  const names = Object.keys(headers).filter((name) => name === 'host' || name.startsWith('x-amz-'));
  const lines = names.sort().map((name) => `${name}:${headers[name]}`);
  const request = ['POST', url.replaceAll('%', '%25'), '', ...lines, '', names.join(';'), hash(JSON.stringify(body))];
  const scope = [headers['x-amz-date'].slice(0, 8), 'eu-west-3', 'bedrock', 'aws4_request'];
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope.join('/'), hash(request.join('\n'))].join('\n');
  const signature = [...scope, text].reduce(
    (key, step) => createHmac('sha256', key).update(step).digest(),
    `AWS4${secret}`,
  );
  return `AWS4-HMAC-SHA256 Credential=${id}/${scope.join('/')}, SignedHeaders=${names.join(';')}, Signature=${signature.toString('hex')}`;
}

test('credentials from the environment sign the request as it is sent', async () => {
  useSession();
  const [post] = (await ask(DONE, NO_KEY)).server.posts;
  expect(post.headers['x-amz-security-token']).toBe('dummy-token');
  expect(post.headers.authorization).toBe(authorizationOf(post, 'DUMMYID', 'dummy-secret'));
});

test('the named profile of the credentials file is used', async () => {
  writeFileSync(join(folder, 'credentials'), '[work]\naws_access_key_id=DUMMYWORK\naws_secret_access_key=dummy-work\n');
  vi.stubEnv('AWS_PROFILE', 'work');
  const [post] = (await ask(DONE, NO_KEY)).server.posts;
  expect(post.headers.authorization).toBe(authorizationOf(post, 'DUMMYWORK', 'dummy-work'));
});

test('an API key wins over credentials', async () => {
  useSession();
  const [post] = (await ask(DONE, { ...NO_KEY, apiKey: 'dummy-key' })).server.posts;
  expect(post.headers.authorization).toBe('Bearer dummy-key');
});

test('with no credentials nothing is sent, and the user is told how to get some', async () => {
  const { ending, server } = await ask(DONE, NO_KEY);
  expect(ending).toMatchObject({ problem: 'key', message: expect.stringContaining('aws configure') });
  expect(server.posts).toEqual([]);
});

test('a session token that the server quotes is not shown', async () => {
  useSession();
  const { ending } = await ask(refuses(403, { message: 'Expected x-amz-security-token:dummy-token' }), NO_KEY);
  expect(ending).toMatchObject({ problem: 'key', message: expect.stringMatching(/AWS credentials.*:\[token\]$/) });
});

test('Stop does not wait for the search for credentials', async () => {
  useSession();
  const stopping = new AbortController();
  const signing = signerFor(new URL('http://127.0.0.1'))('{}', stopping.signal);
  stopping.abort(new Error('Stopped.'));
  await expect(signing).rejects.toThrow('Stopped.');
});

test.each([
  ['bedrock-runtime.ap-south-1.amazonaws.com', 'ap-south-1'],
  ['bedrock-runtime-fips.us-gov-west-1.amazonaws.com', 'us-gov-west-1'],
  ['vpce-0a1b.bedrock-runtime.us-west-2.vpce.amazonaws.com', 'us-west-2'],
  ['bedrock-runtime.gateway.example', 'eu-west-3'],
])('the region of %s is %s', (host, region) => {
  expect(regionOf(new URL(`https://${host}`))).toBe(region);
});
