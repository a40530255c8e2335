<?xml version="1.0"?>
<!-- A small excavator arm with four joints. At 0 it points along x, and its bucket opens upwards. -->
<robot name="digger">
  <link name="base">
    <collision><origin xyz="0 0 0.07"/><geometry><cylinder radius="0.045" length="0.14"/></geometry></collision>
  </link>

  <joint name="slew" type="revolute">
    <parent link="base"/><child link="turret"/>
    <origin xyz="0 0 0.14"/><axis xyz="0 0 1"/>
    <limit lower="-2.8" upper="2.8" effort="8" velocity="1.5"/>
  </joint>
  <link name="turret">
    <inertial>
      <origin xyz="0 0 0.03"/><mass value="0.8"/>
      <inertia ixx="7e-4" iyy="7e-4" izz="8e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0 0 0.03"/><geometry><box size="0.08 0.07 0.056"/></geometry></collision>
  </link>

  <joint name="boom" type="revolute">
    <parent link="turret"/><child link="boom"/>
    <origin xyz="0.02 0 0.045"/><axis xyz="0 -1 0"/>
    <limit lower="-0.5" upper="1.5" effort="12" velocity="1.2"/>
  </joint>
  <link name="boom">
    <inertial>
      <origin xyz="0.11 0 0"/><mass value="0.5"/>
      <inertia ixx="9e-5" iyy="2.1e-3" izz="2.1e-3" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.11 0 0"/><geometry><box size="0.24 0.032 0.034"/></geometry></collision>
  </link>

  <joint name="stick" type="revolute">
    <parent link="boom"/><child link="stick"/>
    <origin xyz="0.22 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-2.6" upper="0.2" effort="8" velocity="1.5"/>
  </joint>
  <link name="stick">
    <inertial>
      <origin xyz="0.09 0 0"/><mass value="0.3"/>
      <inertia ixx="3e-5" iyy="8.5e-4" izz="8.5e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.085 0 0"/><geometry><box size="0.19 0.024 0.026"/></geometry></collision>
  </link>

  <joint name="curl" type="revolute">
    <parent link="stick"/><child link="bucket"/>
    <origin xyz="0.18 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-1.4" upper="2.6" effort="4" velocity="2.5"/>
  </joint>
  <link name="bucket">
    <inertial>
      <origin xyz="0.034 0 -0.024"/><mass value="0.2"/>
      <inertia ixx="1.8e-4" iyy="1.7e-4" izz="2.8e-4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision><origin xyz="0.003 0 -0.016"/><geometry><box size="0.006 0.07 0.052"/></geometry></collision>
    <collision><origin xyz="0.031 0 -0.039"/><geometry><box size="0.062 0.07 0.006"/></geometry></collision>
    <collision><origin xyz="0.074 0 -0.0285" rpy="0 -0.6 0"/><geometry><box size="0.038 0.07 0.006"/></geometry></collision>
    <collision><origin xyz="0.039 0.032 -0.02"/><geometry><box size="0.078 0.006 0.044"/></geometry></collision>
    <collision><origin xyz="0.039 -0.032 -0.02"/><geometry><box size="0.078 0.006 0.044"/></geometry></collision>
  </link>

  <joint name="tip" type="fixed">
    <parent link="bucket"/><child link="tip"/>
    <origin xyz="0.09 0 -0.018"/>
  </joint>
  <link name="tip"/>
</robot>
