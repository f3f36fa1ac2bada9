# SPDX-License-Identifier: GPL-2.0
obj-m += driver/engine/ driver/device/ driver/siw/
