// ChatML with Hermes calls, in the template language of each server. Both leave a last assistant message open.

/** Jinja, for llama.cpp. */
export const JINJA_TEMPLATE = String.raw`{%- for m in messages %}
{%- if m.role == 'tool' %}
{{- '<|im_start|>user\n<tool_response>\n' + m.content + '\n</tool_response>' }}
{%- else %}
{{- '<|im_start|>' + m.role + '\n' + (m.content or '') }}
{%- if loop.first and tools %}
{{- '\n\nTools:\n' }}
{%- for t in tools %}{{- t | tojson }}{{- '\n' }}{%- endfor %}
{{- 'Call a tool like this:\n<tool_call>\n{"name": "NAME", "arguments": {...}}\n</tool_call>' }}
{%- endif %}
{%- for c in m.tool_calls or [] %}
{%- if m.content or not loop.first %}{{- '\n' }}{%- endif %}
{{- '<tool_call>\n{"name": "' + c.function.name + '", "arguments": ' }}
{{- c.function.arguments if c.function.arguments is string else c.function.arguments | tojson }}
{{- '}\n</tool_call>' }}
{%- endfor %}
{%- endif %}
{{- '<|im_end|>\n' }}
{%- endfor %}
{%- if add_generation_prompt %}{{- '<|im_start|>assistant\n' }}{%- endif %}`;

/** A line of a Modelfile. Ollama works out from it how calls are marked up. */
export const OLLAMA_TEMPLATE = `TEMPLATE """{{ range $i, $_ := .Messages }}
{{- $last := eq (len (slice $.Messages $i)) 1 }}
{{- if eq .Role "tool" }}<|im_start|>user
<tool_response>
{{ .Content }}
</tool_response>
{{- else }}<|im_start|>{{ .Role }}
{{ .Content }}
{{- if and (eq $i 0) $.Tools }}

Tools:
{{ range $.Tools }}{{ . }}
{{ end }}Call a tool like this:
<tool_call>
{"name": "NAME", "arguments": {...}}
</tool_call>
{{- end }}
{{- if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>
{{- end }}
{{- end }}
{{- if not $last }}<|im_end|>
{{ else if ne .Role "assistant" }}<|im_end|>
<|im_start|>assistant
{{ end }}
{{- end }}"""`;
