package cloud

import (
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const maxPages = 10_000

// ErrEndlessPages is the error of a listing whose tokens go round.
var ErrEndlessPages = errors.New("the listing repeats a page or never ends, so it cannot be trusted; try again later")

// Pages calls fetch until it returns no token. The SDK's paginators either loop
// forever on a token that repeats, or stop as if the listing were complete.
func Pages(fetch func(token *string) (next *string, err error)) error {
	seen := map[string]bool{}
	var token *string
	for {
		next, err := fetch(token)
		if err != nil || aws.ToString(next) == "" {
			return err
		}
		if seen[*next] || len(seen) == maxPages {
			return ErrEndlessPages
		}
		seen[*next], token = true, next
	}
}
