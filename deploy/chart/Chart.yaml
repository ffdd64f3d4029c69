apiVersion: v2
name: local-code-interpreter
description: The team server of Local Code Interpreter, with each sandbox in a pod of its own.
type: application
version: 0.1.0
kubeVersion: ">=1.30.0-0"
