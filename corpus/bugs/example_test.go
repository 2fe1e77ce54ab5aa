package bugs_test

import (
	"fmt"
	"log"

	"github.com/shakedown/shakedown/corpus/bugs"
	"github.com/shakedown/shakedown/props"
)

func ExampleNamed() {
	r, err := props.Run(bugs.Named("overfilling-bucket"), props.Until("limiter.within-rate"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Result("limiter.within-rate").Verdict)
	// Output: violated
}
