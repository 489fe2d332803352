package deploy_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"sweeper/deploy"
)

func TestPolicy(t *testing.T) {
	document, err := deploy.Policy(
		deploy.Statement{Sid: "State", Actions: []string{"s3:GetObject"}, Resources: []string{"arn:aws:s3:::b/*"}},
		deploy.Statement{Sid: "NothingToAllow", Resources: []string{"*"}},
		deploy.Statement{Actions: []string{"ec2:DescribeVpcs"}})
	require.NoError(t, err)
	require.JSONEq(t, `{"Version": "2012-10-17", "Statement": [
		{"Sid": "State", "Effect": "Allow", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::b/*"]},
		{"Effect": "Allow", "Action": ["ec2:DescribeVpcs"], "Resource": ["*"]}]}`, string(document))
}
