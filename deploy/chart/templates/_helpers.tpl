{{/* For what is made outside the release's namespace, where its name may be taken. */}}
{{- define "uniqueName" -}}
{{ printf "%s-%s" (.Release.Name | trunc 44 | trimSuffix "-") (printf "%s/%s" .Release.Namespace .Release.Name | sha256sum | trunc 6) | replace "." "-" }}
{{- end }}

{{- define "ownNamespace" -}}
{{ include "uniqueName" . }}-sandboxes
{{- end }}

{{- define "sandboxNamespace" -}}
{{ .Values.sandbox.namespace | default (include "ownNamespace" .) }}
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
{{- $others := list
  "allow_cloud" "attempts" "context_tokens" "cpus" "fresh" "idle_timeout" "instructions"
  "max_questions" "max_steps" "pids" "pool_size" "profile" "question_timeout" "reply_tokens"
  "run_code" "scratch" "strategy" "temperature" "thinking" "timeout" "user_requests"
  "user_sandboxes" "user_storage" "vision" "watch_data"
}}
{{- range $name, $_ := .Values.settings }}
{{- if not (has $name $others) }}
{{- fail (printf "settings.%s is unknown, or has a value of its own under `model` or `sandbox`. These can be set: %s." $name (join ", " $others)) }}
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
  command:
    - python
    - -c
    - |
      import http.client, sys
      server = http.client.HTTPConnection("127.0.0.1", 7860)
      server.request("GET", "{{ $path }}")
      answer = server.getresponse()
      sys.exit(answer.read().decode() if answer.status != 200 else 0)
{{- end }}
timeoutSeconds: 10
{{- end }}
