// Signs requests with the usual AWS credentials. It is loaded only when there is no API key.

import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { AwsV4Signer } from 'aws4fetch';
import { describeError } from '../../base/errors';
import { unlessAborted } from '../../base/unlessAborted';
import { Failure } from '../failure';
import { rememberKey } from '../usedKeys';

const REGION_IN_HOST = /(?:^|\.)bedrock-runtime(?:-fips)?\.([a-z]+(?:-[a-z]+)+-\d+)\./;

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
