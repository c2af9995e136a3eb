module github.com/warpvec/warpvec/examples/libraries

go 1.26.0

replace github.com/warpvec/warpvec => ../..

tool github.com/warpvec/warpvec/cmd/warpvec

require (
	github.com/golang/geo v0.0.0-20261029132150-f51d36688936
	github.com/stretchr/testify v1.12.1
	github.com/warpvec/warpvec v0.0.0-00010101000000-000000000000
)

require (
	github.com/google/btree v1.1.3 // indirect
	github.com/pbnjay/memory v0.0.0-20210728143218-7b4eea64cf58 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/exp v0.0.0-20261121134650-e1094eeca1b5 // indirect
	golang.org/x/mod v0.43.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
)
