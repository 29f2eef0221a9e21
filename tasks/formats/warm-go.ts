/** Go ships its standard library as source, which every sandbox would otherwise compile anew. */
export const WARM_GO = `cd "$(mktemp -d)"; go mod init warm
printf 'package warm\\nimport ("testing"; _ "container/heap"; _ "container/list"; _ "encoding/binary"; _ "encoding/json")\\nfunc TestWarm(*testing.T) {}\\n' > warm_test.go
go test .; rm -r "$PWD"`
