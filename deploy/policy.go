// Package deploy holds what runs Sweeper in AWS, Kubernetes and CI, and writes IAM policies.
package deploy

import "encoding/json"

// Statement allows its actions on its resources.
type Statement struct {
	Sid                string
	Actions, Resources []string
}

// Policy returns an indented IAM policy document that ends in a newline.
// A statement without actions is left out, since IAM refuses one; a statement without resources applies to all.
func Policy(statements ...Statement) ([]byte, error) {
	type allow struct {
		Sid              string `json:",omitempty"`
		Effect           string
		Action, Resource []string
	}
	document := struct {
		Version   string
		Statement []allow
	}{Version: "2012-10-17", Statement: []allow{}}

	for _, s := range statements {
		if len(s.Actions) == 0 {
			continue
		}
		if len(s.Resources) == 0 {
			s.Resources = []string{"*"}
		}
		document.Statement = append(document.Statement, allow{s.Sid, "Allow", s.Actions, s.Resources})
	}
	text, err := json.MarshalIndent(document, "", "  ")
	return append(text, '\n'), err
}
