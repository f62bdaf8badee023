// Amazon Bedrock's ConverseStream.

import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { AwsV4Signer } from 'aws4fetch';
import { unlessAborted } from '../../../base/async';
import { describeError } from '../../../base/errors';
import { Failure } from '../../failure';
import { bodyText } from '../../json';
import type { KnownModel } from '../../limits/catalogue/catalogue';
import { httpClient, route } from '../../net/http';
import type { IncomingReply } from '../../reply/incomingReply';
import type { ModelAccess, ModelRequest } from '../../types';
import { rememberKey } from '../../usedKeys';
import type { Adapter } from '../adapter';
import { EventReader } from './events';
import { frameStream } from './frames';
import { refusesLimits, requestBody } from './request';

const EXAMPLE_ID = 'us.anthropic.claude-sonnet-4-6';
/** Bedrock gives these the status and the code of a bad history. */
const BAD_MODEL_ID = /model identifier is invalid|on-demand throughput isn.t supported/i;
const REGION_IN_HOST = /(?:^|\.)bedrock-runtime(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\./;

export function createAdapter(connection: ModelAccess, known?: KnownModel): Adapter {
  const { config, apiKey } = connection;
  const http = httpClient(connection);
  const url = route(config.baseUrl ?? '', `/model/${encodeURIComponent(config.model)}/converse-stream`);
  let sign: Signer | undefined;

  async function authorise(body: string, signal: AbortSignal): Promise<Record<string, string>> {
    if (apiKey) return { authorization: `Bearer ${apiKey}` };
    sign ??= (await import('./adapter')).signerFor(url);
    return sign(body, signal);
  }

  async function send(request: ModelRequest, reply: IncomingReply, signal: AbortSignal): Promise<void> {
    const model = config.baseModel ?? config.model;
    reply.isUnlimited = refusesLimits(model, request);
    const body = bodyText(requestBody(model, request, known), config.extraBody);
    const headers = await authorise(body, signal);
    const events = new EventReader(reply);
    const reader = frameStream(url, (type, event) => events.read(type, event));
    try {
      await http.exchange({ url, headers, body }, reader, signal);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.problem !== 'key' || apiKey) throw explainModelId(error);
      // It may have read credentials that the user is about to replace.
      sign = undefined;
      throw refusedCredentials(error, headers['x-amz-security-token']);
    }
  }

  return {
    send,
    // Converse has no route for either. Limits come from the user, the catalogue or Bedrock's errors.
    reportedLimits: async () => ({}),
    async listModels() {
      throw new Failure(
        'notFound',
        `Bedrock lists no models at this address. Type the model id, such as ${EXAMPLE_ID}.`,
      );
    },
  };
}

function explainModelId(failure: Failure): Failure {
  if (!BAD_MODEL_ID.test(failure.facts.said ?? '')) return failure;
  const message = `Bedrock does not serve this model id here. Check the region, and whether it needs an inference profile, such as ${EXAMPLE_ID}.`;
  return new Failure('notFound', message, failure.facts);
}

/** AWS answers a wrong signature by quoting the request, with its session token. */
function refusedCredentials({ facts }: Failure, token: string | undefined): Failure {
  const said = token ? facts.said?.replaceAll(token, '[token]') : facts.said;
  return new Failure(
    'key',
    'Bedrock refused the AWS credentials. Sign in again, or check that they may use this model.',
    { said },
  );
}

// Signs requests with the usual AWS credentials. It is loaded only when there is no API key.

/** Gives the headers that authorise a POST of `body`. */
export type Signer = (body: string, signal: AbortSignal) => Promise<Record<string, string>>;

export function signerFor(url: URL): Signer {
  const region = regionOf(url);
  // It remembers the credentials, and renews them before they expire.
  const findCredentials = defaultProvider({ parentClientConfig: { region } });
  return async (body, signal) => {
    // A credential helper can take any time, and Stop does not wait for it.
    const credentials = await unlessAborted(() => findCredentials().catch(explainMissing), signal);
    rememberKey(credentials.secretAccessKey);
    rememberKey(credentials.sessionToken);
    const signer = new AwsV4Signer({ ...credentials, method: 'POST', url: url.href, body, service: 'bedrock', region });
    return Object.fromEntries((await signer.sign()).headers);
  };
}

export function regionOf({ hostname }: URL): string {
  const { AWS_REGION, AWS_DEFAULT_REGION } = process.env;
  return REGION_IN_HOST.exec(hostname)?.[1] || AWS_REGION || AWS_DEFAULT_REGION || 'us-east-1';
}

function explainMissing(error: unknown): never {
  const message =
    'No usable AWS credentials were found. Set a Bedrock API key, or sign in with `aws configure` or `aws sso login`.';
  throw new Failure('key', message, { said: describeError(error) });
}
