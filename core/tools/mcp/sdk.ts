// All that Holdfast uses of the MCP SDK, in one place so that the build can put it in a file of its own.
export {
  type CallToolResult,
  Client,
  type ContentBlock,
  type JSONRPCMessage,
  type OAuthClientProvider,
  type Prompt,
  ProtocolError,
  ReadBuffer,
  type Resource,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  serializeMessage,
  specTypeSchemas,
  type Tool as ListedTool,
  type Transport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
export { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
export { AjvJsonSchemaValidator } from '@modelcontextprotocol/client/validators/ajv';
