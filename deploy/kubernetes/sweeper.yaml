organization:
  units: [ou-ab12-cdef3456]        # replace: the unit that holds your test accounts
  role: Sweeper
regions: [all]

state: s3://example-bucket/sweeper # replace: a pod's own disk would forget the idle clocks

rules:
  - name: acceptance-tests
    kinds: [vpc, subnet, security-group, network-interface]
    match:
      name: [tf-acc-*, terraform-testacc-*]

protect:
  - tags: {keep: "*"}
