# See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - deployment.yaml
  - service.yaml
  - disruption-budget.yaml

images:
  - name: cutwise
    newName: registry.example.com/cutwise
    newTag: 0.1.0

# A generated name changes with its content, so that new settings or keys restart the pods.
configMapGenerator:
  - name: cutwise
    literals:
      # Their product stays under the container's memory limit, so that a huge request fails alone, not the pod.
      - CUTWISE_WORKERS=1
      - CUTWISE_POOL_SIZE=2
      - CUTWISE_MAX_WORKER_BYTES=2147483648

secretGenerator:
  - name: cutwise
    envs:
      - secret.env
