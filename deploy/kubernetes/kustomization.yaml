apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sweeper

resources:
  - namespace.yaml
  - serviceaccount.yaml
  - cronjobs.yaml

images:
  - name: sweeper
    newName: registry.example.invalid/sweeper # replace: where you pushed deploy/Dockerfile's image
    newTag: 0.0.0-dev

configMapGenerator:
  - name: sweeper
    files: [sweeper.yaml]

patches:
  - path: shards.yaml
    target: {kind: CronJob}

# A count that differed from completions would leave some accounts unswept.
replacements:
  - source: {kind: CronJob, name: sweep, fieldPath: spec.jobTemplate.spec.completions}
    targets:
      - select: {kind: CronJob}
        fieldPaths:
          - spec.jobTemplate.spec.template.spec.containers.[name=sweeper].env.[name=SHARDS].value
