<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="rxerace" tests="1" failures="1" errors="0" skipped="0" time="0.637">
  <testsuite name="rxerace" tests="1" failures="1" errors="0" skipped="0" time="0.637">
    <properties>
      <property name="kernel" value="6.12.122+deb12-amd64"/>
    </properties>
    <testcase classname="rxerace" name="resolve-addr-removal" time="0.637">
      <failure type="reproduced" message="reproduced: WARNING in rdma_resolve_addr">reproduced: WARNING in rdma_resolve_addr</failure>
      <system-out>resolve-addr-removal: The device goes away between bind and address query
  on 6.12.122+deb12-amd64, stock

    3  device r0 192.0.2.1/24               -&gt; ok
    6  app: create id tcp                   -&gt; ok
    7  app: resolve id 192.0.2.1 192.0.2.2  -&gt; parked at bound
          under rdma_bind_addr_dst
                cma_bind_addr
                rdma_resolve_addr
                ucma_resolve_ip
                ucma_write
    8  admin: remove r0                     -&gt; blocked
          waits in cma_remove_one
                   remove_client_context
                   disable_device
                   __ib_unregister_device
                   ib_unregister_device_and_put
                   nldev_dellink
                   rdma_nl_rcv_msg
                   rdma_nl_rcv_skb
                   netlink_unicast
                   netlink_sendmsg
    9  app: resume                          -&gt; EINVAL
   10  admin: wait                          -&gt; ok

  CPU0 (app)                         CPU1 (admin)
  ----                               ----
  resolve id 192.0.2.1 192.0.2.2
   ucma_write()
    ucma_resolve_ip()
     rdma_resolve_addr()
      cma_bind_addr()
       rdma_bind_addr_dst()
        rdma_restrack_add()
        &lt;parked at bound&gt;
                                     remove r0
                                      &lt;removing r0&gt;
                                      rdma_nl_rcv_msg()
                                       nldev_dellink()
                                        ib_unregister_device_and_put()
                                         __ib_unregister_device()
                                          disable_device()
                                           remove_client_context()
                                            cma_remove_one()
                                             &lt;blocked&gt;
  resume
   WARNING in rdma_resolve_addr
   -&gt; EINVAL
                                     wait
                                      -&gt; ok

  The kernel reported:
    [   12.545865] ------------[ cut here ]------------
    [   12.546053] WARNING: CPU: 1 PID: 143 at drivers/infiniband/core/cma.c:4109 rdma_resolve_addr+0xcb/0x8d0 [rdma_cm]
    [   12.546244] Modules linked in: rdma_rxe(OE) rxerace(OEN) ip6_udp_tunnel udp_tunnel rdma_ucm rdma_cm iw_cm ib_cm configfs ib_uverbs ib_core crc32_generic dummy
    [   12.547068] CPU: 1 UID: 0 PID: 143 Comm: app Tainted: G           OE    N 6.12.122+deb12-amd64 #1  Debian 6.12.122-1~deb12u1
    [   12.547297] Tainted: [O]=OOT_MODULE, [E]=UNSIGNED_MODULE, [N]=TEST
    [   12.547313] Hardware name: QEMU Standard PC (i440FX + PIIX, 1996), BIOS 1.16.2-debian-1.16.2-1 04/01/2014
    [   12.547392] RIP: 0010:rdma_resolve_addr+0xcb/0x8d0 [rdma_cm]
    [   12.547536] Code: 5d 49 8d 62 f8 c3 cc cc cc cc 4c 89 e7 e8 fd a1 9d c1 83 bb 5c 02 00 00 07 48 89 c6 0f 84 ba 00 00 00 4c 89 e7 e8 a5 a2 9d c1 &lt;0f&gt; 0b 41 bf ea ff ff ff eb a7 c7 83 5c 02 00 00 01 00 00 00 4c 89
    [   12.547705] RSP: 0018:ffffc90000493a70 EFLAGS: 00000286
    [   12.547747] RAX: 0000000000000246 RBX: ffff888005221c00 RCX: 0000000000000000
    [   12.547760] RDX: 0000000000000001 RSI: 0000000000000246 RDI: ffff888005221e60
    [   12.547771] RBP: ffffc90000493b00 R08: 0000000000000cc0 R09: 0000000000000000
    [   12.547781] R10: 0000000000000001 R11: 0000000000000000 R12: ffff888005221e60
    [   12.547792] R13: ffffc90000493b3c R14: 00000000000007d0 R15: 0000000000000000
    [   12.547851] FS:  00000000411c36c0(0000) GS:ffff88803dd00000(0000) knlGS:0000000000000000
    [   12.547875] CS:  0010 DS: 0000 ES: 0000 CR0: 0000000080050033
    [   12.553253] CR2: 00007ffffe5fa2b0 CR3: 0000000004a84000 CR4: 00000000000006f0
    [   12.553430] Call Trace:
    [   12.553606]  &lt;TASK&gt;
    [   12.553754]  ? aa_file_perm+0x126/0x510
    [   12.553797]  ? xas_load+0xd/0xd0
    [   12.553838]  ? xa_load+0x74/0xb0
    [   12.553870]  ? ucma_resolve_ip+0x95/0xf0 [rdma_ucm]
    [   12.553895]  ucma_resolve_ip+0x95/0xf0 [rdma_ucm]
    [   12.553931]  ucma_write+0xb0/0x140 [rdma_ucm]
    [   12.553947]  vfs_write+0xf5/0x450
    [   12.553965]  ? psi_task_switch+0x167/0x2a0
    [   12.553979]  ? native_load_gs_index+0x2a/0x40
    [   12.553993]  ? finish_task_switch.isra.0+0x97/0x2f0
    [   12.554008]  ksys_write+0xbb/0xf0
    [   12.554020]  do_syscall_64+0x87/0x1b0
    [   12.554034]  ? schedule+0x27/0xc0
    [   12.554045]  ? futex_wait_queue+0x69/0x90
    [   12.554058]  ? __futex_wait+0x158/0x1c0
    [   12.554070]  ? __pfx_futex_wake_mark+0x10/0x10
    [   12.554085]  ? futex_wait+0x79/0x120
    [   12.554094]  ? check_preempt_wakeup_fair+0x178/0x230
    [   12.554108]  ? __rseq_handle_notify_resume+0xa4/0x4e0
    [   12.554129]  ? __x64_sys_futex+0x92/0x1d0
    [   12.554140]  ? switch_fpu_return+0x4f/0xd0
    [   12.554153]  ? arch_exit_to_user_mode_prepare.constprop.0+0x75/0xa0
    [   12.554166]  ? syscall_exit_to_user_mode+0x37/0x1b0
    [   12.554177]  ? do_syscall_64+0x93/0x1b0
    [   12.554190]  ? arch_exit_to_user_mode_prepare.constprop.0+0x16/0xa0
    [   12.554202]  entry_SYSCALL_64_after_hwframe+0x76/0x7e
    [   12.554257] RIP: 0033:0x7f7ee1181829
    [   12.554441] Code: 08 89 e8 5b 5d c3 66 2e 0f 1f 84 00 00 00 00 00 90 48 89 f8 48 89 f7 48 89 d6 48 89 ca 4d 89 c2 4d 89 c8 4c 8b 4c 24 08 0f 05 &lt;48&gt; 3d 01 f0 ff ff 73 01 c3 48 8b 0d a7 15 0d 00 f7 d8 64 89 01 48
    [   12.554451] RSP: 002b:00000000411c2a38 EFLAGS: 00000246 ORIG_RAX: 0000000000000001
    [   12.554513] RAX: ffffffffffffffda RBX: 0000000000000003 RCX: 00007f7ee1181829
    [   12.554521] RDX: 0000000000000048 RSI: 00000000411c2a40 RDI: 0000000000000003
    [   12.554527] RBP: 0000000000000040 R08: 0000000000000000 R09: 0000004000000003
    [   12.554533] R10: 0000000000000040 R11: 0000000000000246 R12: 00000000411c2a40
    [   12.554586] R13: 00000000411c2df0 R14: 00007ffffe5f9a10 R15: 00000000411a4000
    [   12.554626]  &lt;/TASK&gt;
    [   12.554673] ---[ end trace 0000000000000000 ]---

resolve-addr-removal: reproduced: WARNING in rdma_resolve_addr (0.6 s)

</system-out>
    </testcase>
  </testsuite>
</testsuites>
