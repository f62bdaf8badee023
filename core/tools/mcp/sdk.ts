// All that Holdfast uses of the MCP SDK.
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
