version: "2"

run:
  build-tags: [interop, live]

linters:
  default: standard
  enable: [depguard, errorlint, gocritic, misspell, revive, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    depguard:
      rules:
        sdk:
          files: ["!$test", "!**/sweep/cloud/**", "!**/sweep/kinds/**", "!**/sweep/state/**"]
          deny:
            - pkg: github.com/aws
              desc: only sweep/cloud, sweep/kinds and sweep/state use the AWS SDK
        planner:
          files: ["**/sweep/plan/**", "!$test"]
          list-mode: lax
          allow: [sweeper/rules, sweeper/sweep/resource]
          deny:
            - pkg: sweeper/
              desc: the planner is a pure function of rules and resources
        simulator:
          files: ["**/sweep/sim/**", "!$test"]
          list-mode: lax
          allow: [sweeper/sweep/sim]
          deny:
            - pkg: sweeper/
              desc: the simulator shares no code with what it judges
        deploy:
          files: ["**/deploy/*.go", "!$test"]
          deny:
            - pkg: sweeper/
              desc: deploy is given its action lists

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [sweeper]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
