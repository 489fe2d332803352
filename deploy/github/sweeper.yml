# Copy to .github/workflows/ in the repository that holds your sweeper.yaml.
# docs/organization.md lists the repository variables. Nothing is deleted until SWEEPER_DELETE is true.
name: Sweeper

on:
  schedule:
    # The plan starts the idle clocks more than min_age before the sweep, so that a day's leaks go the same night.
    - cron: "17 0 * * *"
    - cron: "17 3 * * *" # repeated in SWEEP, below
  workflow_dispatch:
    inputs:
      sweep:
        description: Delete, rather than only plan
        type: boolean
        default: false

permissions:
  contents: read
  id-token: write

concurrency:
  group: sweeper
  cancel-in-progress: false

jobs:
  sweeper:
    runs-on: ubuntu-latest
    # Above the config's wait, and below role-duration-seconds: these credentials are not renewed.
    timeout-minutes: 170
    env:
      SWEEP: ${{ vars.SWEEPER_DELETE == 'true' && (github.event.schedule == '17 3 * * *' || inputs.sweep) }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/checkout@v5
        with:
          repository: YOUR-ORGANIZATION/sweeper # replace: your copy of Sweeper's source
          ref: REVIEWED-COMMIT # replace
          path: .sweeper
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: .sweeper/go.mod
          cache-dependency-path: .sweeper/go.sum

      - name: Build
        run: make -C .sweeper build

      - uses: aws-actions/configure-aws-credentials@v5
        with:
          role-to-assume: ${{ vars.SWEEPER_RUNNER_ROLE }}
          aws-region: ${{ vars.SWEEPER_REGION }}
          role-duration-seconds: 10800 # the role's maximum session duration must allow it

      - name: Plan or sweep
        shell: bash # with pipefail, so that tee hides no failure
        run: |
          if ! grep -Eq "^state: *[\"']?s3://" sweeper.yaml; then
            echo '::error::Set state: s3://BUCKET/PREFIX in sweeper.yaml. This runner forgets the idle clocks.'
            exit 2
          fi
          command=(plan)
          if [[ $SWEEP == true ]]; then command=(sweep --yes); fi
          .sweeper/bin/sweeper "${command[@]}" --config sweeper.yaml --output markdown | tee -a "$GITHUB_STEP_SUMMARY"
