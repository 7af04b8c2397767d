_meta: {type: roles, config_version: 2}

precedentes_app:
  reserved: true
  # Each delete-by-query opens a scroll, and no built-in action group allows closing it.
  cluster_permissions: [cluster_composite_ops, cluster_monitor, "indices:data/read/scroll/clear"]
  index_permissions:
    - index_patterns: ["precedentes-*"]
      allowed_actions: [crud, manage]

# Dashboards reads OpenSearch directly, so the access rule is repeated here: a record is public, or one of
# the user's backend roles is among its units.
precedentes_staff:
  reserved: true
  cluster_permissions: [cluster_composite_ops_ro]
  index_permissions:
    - index_patterns:
        - "precedentes-*-infractions"
        - "precedentes-*-ledger"
        - "precedentes-*-related"
        - "precedentes-*-sanctions"
        - "precedentes-*-citations"
        - "precedentes-*-excerpts"
      allowed_actions: [read]
      # A public ledger row may hold the hashes and units of restricted content that it replaced.
      fls: ["~former_contents*"]
      dls: >-
        {"bool": {"minimum_should_match": 1, "should": [
        {"term": {"access": "publico"}},
        {"terms": {"units": [${user.roles}]}}]}}
