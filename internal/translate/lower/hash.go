package lower

import (
	"fmt"
	"go/token"

	"github.com/warpvec/warpvec/internal/translate/shape"
)

// hash returns the result of hashtable.Hash, whose Go source needs the runtime.
func (f *function) hash(hasher, key value, pos token.Pos) value {
	seed := f.field(hasher, 0, pos)
	hash := value{code: f.names.Fresh("hash"), typ: seed.typ}
	f.read(pos, key)
	f.emit("uint64 %s = %s;", hash.code, seed.code)
	f.addToHash(hash, f.snapshot(key, pos), pos)
	return f.snapshot(hash, pos)
}

// addToHash adds the parts of v that == compares, and so neither padding nor blank fields.
func (f *function) addToHash(hash, v value, pos token.Pos) {
	switch t := v.typ; {
	case t.Size == 0:
	case t.Kind == shape.Array:
		i := f.names.Fresh("i")
		f.block(fmt.Sprintf("for (int32 %s = 0; %[1]s < %d; %[1]s++)", i, t.Len), func() {
			f.addToHash(hash, f.elementOf(v, i, pos), pos)
		})
	case t.Kind == shape.Struct:
		for i, field := range t.Fields {
			if field.Name != "_" {
				f.addToHash(hash, f.field(v, i, pos), pos)
			}
		}
	default:
		const instructions = 16
		f.instructions += instructions
		f.cost += instructions
		f.emit("%s = %s;", hash.code, f.preludeCall("hash", "hash_of", hash.typ, hash, v).code)
	}
}
