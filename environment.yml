# From a checkout: conda env create --file environment.yml && conda activate anticip && anticip lab
name: anticip
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - nodejs>=20
  - pip
  - pip:
      - .
