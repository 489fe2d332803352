terraform {
  required_providers {
    aws = { source = "sweeper.test/local/aws" } # the test links the installed provider here
  }
}

provider "aws" {
  skip_metadata_api_check = true
}

module "leaked" {
  source = "./stack"
  name   = "tf-acc-leaked"
}

module "kept" {
  source = "./stack"
  name   = "staging"
}

data "aws_ami" "any" {
  owners      = ["amazon"]
  most_recent = true
}

# Only here, because moto leaves a terminated instance's ENI in use.
resource "aws_instance" "kept" {
  ami                    = data.aws_ami.any.id
  instance_type          = "t3.micro"
  subnet_id              = module.kept.private_subnet
  vpc_security_group_ids = [module.kept.app_group]
}

output "leaked" {
  value = module.leaked.ids
}

output "kept_vpc" {
  value = module.kept.vpc
}
