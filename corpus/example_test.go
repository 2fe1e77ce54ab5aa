package corpus_test

import (
	"fmt"

	"github.com/shakedown/shakedown/corpus"
)

func ExampleParse() {
	f, err := corpus.Parse([]byte(`{
		"version": 1, "target": "bucket", "contract": "limiter",
		"config": {"rate": "1/3s"},
		"steps": [{"repeat": 100080, "steps": [{"do": "allow", "n": 1}]}]
	}`))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(f.Target, f.Config["rate"], f.Steps[0].Times, f.Steps[0].Steps[0].Do)
	// Output: bucket 1/3s 100080 allow
}
