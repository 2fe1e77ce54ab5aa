package network_test

import (
	"context"
	"fmt"
	"syscall"

	"github.com/shakedown/shakedown/contract/network"
)

// A contract's driver installs a hook at the start of each scenario. This one refuses
// every dial to the database, and lets the others through.
func ExampleIntercept() {
	hook := func(_ context.Context, address string, connect func() (network.Link, error)) (network.Link, error) {
		if address == "10.0.0.5:5432" {
			return network.Link{}, syscall.ECONNREFUSED
		}
		return connect()
	}
	// In the driver: network.Intercept(hook)

	_, err := hook(context.Background(), "10.0.0.5:5432", nil)
	fmt.Println(err)
	// Output: connection refused
}
