# A two-tier network. As in most modules, only the VPC has a Name tag.

terraform {
  required_providers {
    aws = { source = "sweeper.test/local/aws" }
  }
}

variable "name" {
  type = string
}

data "aws_region" "this" {}

resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = var.name }
}

resource "aws_subnet" "public" {
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.0.0.0/24"
}

resource "aws_subnet" "private" {
  count             = 2
  vpc_id            = aws_vpc.this.id
  cidr_block        = "10.0.${count.index + 1}.0/24"
  availability_zone = "${data.aws_region.this.region}${["a", "b"][count.index]}"
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_eip" "nat" {
  domain = "vpc"
}

resource "aws_nat_gateway" "this" {
  subnet_id     = aws_subnet.public.id
  allocation_id = aws_eip.nat.id
}

resource "aws_route_table" "public" {
  vpc_id = aws_vpc.this.id
  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.this.id
  }
}

resource "aws_route_table" "private" {
  vpc_id = aws_vpc.this.id
  route {
    cidr_block     = "0.0.0.0/0"
    nat_gateway_id = aws_nat_gateway.this.id
  }
}

resource "aws_route_table_association" "public" {
  subnet_id      = aws_subnet.public.id
  route_table_id = aws_route_table.public.id
}

resource "aws_route_table_association" "private" {
  count          = 2
  subnet_id      = aws_subnet.private[count.index].id
  route_table_id = aws_route_table.private.id
}

resource "aws_network_acl" "private" {
  vpc_id     = aws_vpc.this.id
  subnet_ids = aws_subnet.private[*].id
}

resource "aws_vpc_endpoint" "s3" {
  vpc_id          = aws_vpc.this.id
  service_name    = "com.amazonaws.${data.aws_region.this.region}.s3"
  route_table_ids = [aws_route_table.private.id]
}

resource "aws_security_group" "app" {
  name   = "app"
  vpc_id = aws_vpc.this.id
}

resource "aws_security_group" "database" {
  name   = "database"
  vpc_id = aws_vpc.this.id
}

resource "aws_security_group_rule" "app_to_database" {
  for_each = {
    egress  = [aws_security_group.app.id, aws_security_group.database.id]
    ingress = [aws_security_group.database.id, aws_security_group.app.id]
  }
  type                     = each.key
  security_group_id        = each.value[0]
  source_security_group_id = each.value[1]
  protocol                 = "tcp"
  from_port                = 5432
  to_port                  = 5432
}

resource "aws_network_interface" "spare" {
  subnet_id       = aws_subnet.private[0].id
  security_groups = [aws_security_group.app.id]
}

resource "aws_db_subnet_group" "this" {
  name       = var.name
  subnet_ids = aws_subnet.private[*].id
}

resource "aws_launch_template" "app" {
  name                   = var.name
  vpc_security_group_ids = [aws_security_group.app.id]
}

output "vpc" {
  value = aws_vpc.this.id
}

output "private_subnet" {
  value = aws_subnet.private[0].id
}

output "app_group" {
  value = aws_security_group.app.id
}

output "ids" {
  value = concat(aws_subnet.private[*].id, [
    aws_vpc.this.id, aws_subnet.public.id, aws_internet_gateway.this.id, aws_nat_gateway.this.id,
    aws_route_table.public.id, aws_route_table.private.id, aws_network_acl.private.id, aws_vpc_endpoint.s3.id,
    aws_security_group.app.id, aws_security_group.database.id, aws_network_interface.spare.id,
    aws_db_subnet_group.this.name, aws_launch_template.app.id,
  ])
}
