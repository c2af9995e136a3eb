package trial

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/warpvec/warpvec/internal/translate"
)

// Kernels returns CUDA with a kernel for each operator, which applies it to elements in global memory.
func Kernels(operators ...any) (string, error) {
	var decls []*translate.Decl
	var kernels strings.Builder
	for i, f := range operators {
		operator, _, err := translate.Translate(f, nil)
		if err != nil {
			return "", err
		}
		decls = append(decls, operator.Decl)
		signature := reflect.TypeOf(f)
		var params, args, store string
		for j, element := range slices.AppendSeq(slices.Collect(signature.Ins()), signature.Outs()) {
			decl, err := translate.Type(element)
			if err != nil {
				return "", err
			}
			decls = append(decls, decl)
			params += fmt.Sprintf(", %s* p%d", decl.Name, j)
			if j < signature.NumIn() {
				args += fmt.Sprintf(", p%d[threadIdx.x]", j)
			} else {
				store = fmt.Sprintf("p%d[threadIdx.x] = ", j)
			}
		}
		fmt.Fprintf(&kernels, "extern \"C\" __global__ void kernel%d(const __grid_constant__ %s f, unsigned* site%s) {\n"+
			"go::Fault fault; %sf(fault%s); if (fault.site) *site = fault.site;\n}\n", i, operator.Decl.Name, params, store, args)
	}
	return translate.Source(decls...) + kernels.String(), nil
}
