{{/* For what is made outside the release's namespace, where its name may be taken. */}}
{{- define "uniqueName" -}}
{{ printf "%s-%s" (.Release.Name | trunc 44 | trimSuffix "-") (printf "%s/%s" .Release.Namespace .Release.Name | sha256sum | trunc 6) | replace "." "-" }}
{{- end }}

{{- define "sandboxNamespace" -}}
{{ .Values.sandbox.namespace | default (printf "%s-sandboxes" (include "uniqueName" .)) }}
{{- end }}

{{- define "labels" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "isExposed" -}}
{{ if or .Values.tlsSecret .Values.proxies .Values.allowHttp }}true{{ end }}
{{- end }}

{{/* The settings, as variables: then `doctor` and `users` in the pod have them too. */}}
{{- define "settings" -}}
{{- $model := .Values.model }}
{{- if eq (empty $model.ollamaHost) (empty $model.baseUrl) }}
{{- fail "Give the model server's address as either model.ollamaHost or model.baseUrl." }}
{{- end }}
{{- $own := dict
  "backend" "kubernetes"
  "namespace" (include "sandboxNamespace" .)
  "image" .Values.sandbox.image
  "memory" (printf "%dm" (int .Values.sandbox.memoryMiB))
  "max_sandboxes" (int .Values.sandbox.max)
  "runtime" .Values.sandbox.runtime
  "ollama_host" $model.ollamaHost
  "base_url" $model.baseUrl
  "model" $model.name
}}
{{- range $name, $_ := .Values.settings }}
{{- if or (hasKey $own $name) (has $name (list "api_key" "data_dir")) }}
{{- fail (printf "settings.%s is set by the chart. Use its value under model, sandbox or storage." $name) }}
{{- end }}
{{- end }}
{{- range $name, $value := merge $own .Values.settings }}
- name: INTERPRETER_{{ upper $name }}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | replace "$" "$$" | quote }}
{{- end }}
{{- with $model.apiKeySecret }}
- name: INTERPRETER_API_KEY
  valueFrom:
    secretKeyRef: {name: {{ quote . }}, key: api-key}
{{- end }}
{{- end }}

{{/* Takes the chart and a path. The kubelet cannot reach a server that listens on loopback. */}}
{{- define "probe" -}}
{{- $chart := index . 0 }}
{{- $path := index . 1 }}
{{- if include "isExposed" $chart -}}
httpGet: {path: {{ $path }}, port: web, scheme: {{ $chart.Values.tlsSecret | empty | ternary "HTTP" "HTTPS" }}}
{{- else -}}
exec:
  command: [python, -S, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:7860{{ $path }}')"]
{{- end }}
timeoutSeconds: 10
{{- end }}
