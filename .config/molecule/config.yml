---
prerun: false
dependency:
  name: galaxy
  enabled: false
ansible:
  env:
    ANSIBLE_CONFIG: ${MOLECULE_PROJECT_DIRECTORY}/ansible.cfg
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/molecule/shared/containers.yml
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory.yml
        - --extra-vars=matrix=${MOLECULE_SCENARIO_DIRECTORY}/matrix.yml
        - --extra-vars=results_dir=${MOLECULE_EPHEMERAL_DIRECTORY}/results
  playbooks:
    create: ../shared/create.yml
    converge: ../../playbooks/provision.yml
    check: ../../playbooks/site.yml
    verify: ../shared/verify.yml
    destroy: ../shared/destroy.yml
